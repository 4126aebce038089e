gauger_layer(top USES compat health LIBRARIES system::ncursesw system::tinfo)
