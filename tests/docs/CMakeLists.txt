add_test(NAME docs.examples
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py"
    $<TARGET_FILE:gtc> "${CMAKE_CXX_COMPILER}" --build-dir "${PROJECT_BINARY_DIR}")
