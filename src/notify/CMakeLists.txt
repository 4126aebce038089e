gauger_layer(notify USES http report)
