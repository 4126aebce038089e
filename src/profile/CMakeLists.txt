gauger_layer(profile USES devices host)
target_include_directories(gauger_profile PUBLIC ${PROJECT_SOURCE_DIR}/include)
