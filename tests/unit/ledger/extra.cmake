# The ledger is fed by the real engine.
target_sources(ledger_test PRIVATE ${CMAKE_CURRENT_LIST_DIR}/../engine/node.cpp)
target_link_libraries(ledger_test PRIVATE gauger_engine)

# The same tests on a private PostgreSQL, but for those that are about files. A random history takes many round trips
# there, so they have fewer seeds.
set(only_on_files LedgerFile.* *AnyClosing.*/1 *AnyHistory.*/2 *AnyHistory.*/3 *AnyHistory.*/4 *AnyHistory.*/5)
list(JOIN only_on_files ":" only_on_files)
add_test(NAME ledger_on_postgresql COMMAND /usr/bin/python3 -B ${PROJECT_SOURCE_DIR}/tests/system/postgres.py
                                           $<TARGET_FILE:ledger_test> --gtest_brief=1 --gtest_filter=-${only_on_files})
set_tests_properties(ledger_on_postgresql PROPERTIES SKIP_RETURN_CODE 77)
