#pragma once

#include <string_view>

// Each hands its input to some parsers, and checks what they make of it. A refusal leaves as an Error.
namespace gauger::fuzz {

void text(std::string_view input);
void duration(std::string_view input);
void timestamp(std::string_view input);
void hostlist(std::string_view input);
void url(std::string_view input);

void cgroup_path(std::string_view input);
void cgroup_files(std::string_view input);
void process_files(std::string_view input);
void node_files(std::string_view input);
void driver_files(std::string_view input);

void sacct(std::string_view input);
void csv(std::string_view input);
void slurm_output(std::string_view input);
void gres_conf(std::string_view input);

void quantity(std::string_view input);
void hami_devices(std::string_view input);
void hami_region(std::string_view input);
void annotations(std::string_view input);
void kubernetes_object(std::string_view input);
void grpc_frame(std::string_view input);

void counters_file(std::string_view input);
void samples_file(std::string_view input);

void shipment(std::string_view input);
void snapshot(std::string_view input);
void event_stream(std::string_view input);

}  // namespace gauger::fuzz
