gauger_layer(top USES health views LIBRARIES system::ncursesw system::tinfo)
