add_executable(smtp_transcript embed/smtp_transcript.cpp)
gtc_add_monitor(smtp_transcript SPEC smtp.gt)
target_link_libraries(smtp_transcript PRIVATE gtc_options)

function(add_transcript_test name expected_output)
  add_test(NAME samples.smtp_transcript.${name}
    COMMAND sh -c [["$0" < "$1"; echo "exit $?"]]
      $<TARGET_FILE:smtp_transcript> "${CMAKE_CURRENT_SOURCE_DIR}/embed/${name}.txt")
  set_tests_properties(samples.smtp_transcript.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "^${expected_output}\n$")
endfunction()

add_transcript_test(delivered "the session follows the protocol\nexit 0")
add_transcript_test(no_recipient
  "line 8 is unexpected: C: DATA\nexpected: hello rcpt rset query quit shutdown\nexit 1")

add_executable(trading skeleton/trading.cpp)
target_include_directories(trading SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(trading PRIVATE gtc_options)
set(spec "${CMAKE_CURRENT_SOURCE_DIR}/paper/trading.gt")
foreach(role IN ITEMS seller broker client)
  add_custom_command(OUTPUT trading_${role}.hpp
    COMMAND gtc::cli skeleton "${spec}" --role ${role} -o trading_${role}.hpp
    DEPENDS gtc::cli "${spec}"
    VERBATIM)
  target_sources(trading PRIVATE trading_${role}.hpp)
endforeach()
add_test(NAME samples.trading COMMAND trading)

add_executable(agent agent/agent.cpp)
target_link_libraries(agent PRIVATE gtc::gtc gtc_options)

function(add_agent_test second expected_output)
  add_test(NAME samples.agent.${second}
    COMMAND sh -c [["$0" haggle.gt "$1" < events.txt; echo "exit $?"]] $<TARGET_FILE:agent> ${second}.gt
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/agent")
  set_tests_properties(samples.agent.${second} PROPERTIES
    PASS_REGULAR_EXPRESSION "^${expected_output}\n$")
endfunction()

add_agent_test(pay_by_card
  "I accept this composition: the first leaves.*needs `amount < price`.*is complete.\nexit 0")
add_agent_test(pay_in_cash "I refuse this composition.*error.stuck.*exit 1")
