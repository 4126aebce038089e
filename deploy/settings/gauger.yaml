# The settings of this node's agent, of the weekly report, and of commands. Every user must be able to read this file,
# so secrets go in files of their own. /usr/share/doc/gauger/docs/settings.md has all the keys.
# After a change: systemctl restart gauger-agent

## Costs. Without prices, reports show hours and energy alone.
#timezone: Europe/Oslo
#currency: EUR
#prices:
#  - {model: a100, per_hour: 2.20}
#  - {partition: debug, per_hour: 0}

## To let Prometheus scrape /metrics from another machine. Local commands need the socket.
#listen: [":9455", "unix:/run/gauger/agent.sock"]

## To ship the books to a hub.
#hub: https://hub:9456
#ship_token_file: /etc/gauger/ship-token
#tls_authority_file: /etc/gauger/hub.crt

## For gauger-report.timer.
#smtp_url: smtp://localhost:25
#mail_from: gauger@example.org
#mail_to: [operators@example.org]
