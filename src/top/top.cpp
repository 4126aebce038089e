// `gauger top` is written in this folder.
