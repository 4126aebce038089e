#include "sim/dcmi/api.h"
#include "sim/stand_in/stand_in.h"

namespace dcmi = gauger::sim::dcmi;

GAUGER_EXPORT(dcmi, dcmi_init);
GAUGER_EXPORT(dcmi, dcmi_get_driver_version);
GAUGER_EXPORT(dcmi, dcmi_get_card_list);
GAUGER_EXPORT(dcmi, dcmi_get_device_num_in_card);
GAUGER_EXPORT(dcmi, dcmi_get_device_logic_id);
GAUGER_EXPORT(dcmi, dcmi_get_device_phyid_from_logicid);
GAUGER_EXPORT(dcmi, dcmi_get_device_chip_info);
GAUGER_EXPORT(dcmi, dcmi_get_device_chip_info_v2);
GAUGER_EXPORT(dcmi, dcmi_get_device_die_v2);
GAUGER_EXPORT(dcmi, dcmi_get_device_pcie_info_v2);
GAUGER_EXPORT(dcmi, dcmi_get_device_health);
GAUGER_EXPORT(dcmi, dcmi_get_device_memory_info_v3);
GAUGER_EXPORT(dcmi, dcmi_get_device_hbm_info);
GAUGER_EXPORT(dcmi, dcmi_get_device_utilization_rate);
GAUGER_EXPORT(dcmi, dcmi_get_device_temperature);
GAUGER_EXPORT(dcmi, dcmi_get_device_power_info);
GAUGER_EXPORT(dcmi, dcmi_mcu_get_power_info);
GAUGER_EXPORT(dcmi, dcmi_get_device_resource_info);
GAUGER_EXPORT(dcmi, dcmi_get_device_info);
GAUGER_EXPORT(dcmi, dcmiv2_init);
GAUGER_EXPORT(dcmi, dcmiv2_get_dcmi_version);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_list);
GAUGER_EXPORT(dcmi, dcmiv2_get_chip_phy_id_by_dev_id);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_chip_info);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_die_id);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_pcie_info);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_health);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_hbm_info);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_utilization_rate);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_temperature);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_power_info);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_proc_mem_info);
GAUGER_EXPORT(dcmi, dcmiv2_get_device_info);
