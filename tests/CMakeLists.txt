add_subdirectory(docs)
add_subdirectory(package)
