#pragma once

#include "model/summary.h"
#include "notify/mail.h"
#include "settings/settings.h"
#include "wire/json.h"

// The utilisation report in the form that each kind of destination takes.
namespace gauger::notify {

Mail report_mail(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings);
// For Alertmanager, with OpenPAI's labels: one alert for the cluster, one for each top job and one for each user.
wire::Json report_alerts(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings,
                         Seconds now);
wire::Json report_event(const Summary& summary, const settings::Zone& zone, const settings::Settings& settings);

}  // namespace gauger::notify
