# The ledger is fed by the real engine.
target_sources(ledger_test PRIVATE ${CMAKE_CURRENT_LIST_DIR}/../engine/node.cpp)
target_link_libraries(ledger_test PRIVATE gauger_engine)
