cmake_minimum_required(VERSION 3.20)
project(foldback_bringup NONE)

find_package(ament_cmake REQUIRED)

foreach(folder launch config)
  # Both are symbolic links, which CMake would install as links.
  file(REAL_PATH ${folder} target)
  install(DIRECTORY ${target} DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
endforeach()

ament_package()
