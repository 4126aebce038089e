# The settings of gauger-hub.service, which runs as the user gauger. It must be able to read the files named here.
# /usr/share/doc/gauger/docs/settings.md has all the keys. After a change: systemctl restart gauger-hub

## A file, or a postgresql:// URL.
ledger: /var/lib/gauger-hub/hub.db

## To serve other machines.
#listen: [":9456"]
#token_file: /etc/gauger/read-token
#ship_token_file: /etc/gauger/ship-token
#tls_certificate_file: /etc/gauger/hub.crt
#tls_key_file: /etc/gauger/hub.key

## Costs. Without prices, reports show hours and energy alone.
#timezone: Europe/Oslo
#currency: EUR
#prices:
#  - {model: a100, per_hour: 2.20}
#  - {partition: debug, per_hour: 0}
