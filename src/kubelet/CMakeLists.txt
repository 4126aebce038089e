# protoc's code is a library of its own, so that neither warnings nor clang-tidy look at it.
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
list(TRANSFORM protos REPLACE "proto$" pb.cc OUTPUT_VARIABLE message_sources)
list(TRANSFORM protos REPLACE "proto$" pb.h OUTPUT_VARIABLE message_headers)
add_custom_command(OUTPUT ${message_sources} ${message_headers}
  COMMAND ${PROTOC} --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
  DEPENDS ${protos} ${PROTOC}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the kubelet's messages" VERBATIM)
add_custom_target(generated_headers DEPENDS ${message_headers})

add_library(kubelet_messages STATIC ${message_sources})
add_dependencies(kubelet_messages generated_headers)
target_compile_options(kubelet_messages PRIVATE -w -O1)
target_include_directories(kubelet_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kubelet_messages PUBLIC system::protobuf-lite)

gauger_layer(kubelet USES http)
target_link_libraries(gauger_kubelet PRIVATE kubelet_messages system::nghttp2)
