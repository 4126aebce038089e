gauger_layer(notify USES http imports report)
