find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC cli GTest::gmock rapidcheck_gtest nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC PACER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${test_sources})
target_link_libraries(unit_tests PRIVATE test_support server GTest::gtest_main PkgConfig::codecs Snappy::snappy SQLiteCpp TBB::tbb Eigen3::Eigen Boost::headers)
# The code under test is optimised in its libraries; optimising the tests themselves only costs build time.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_options(test_support PRIVATE -O0)
gtest_discover_tests(unit_tests DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

# These drive the built program as a user would. A script's folder is its label: those in cli/ start only
# stand-ins, those in live/ real Spark, Hadoop or Chromium, and those in long/ are live ones that CI leaves out.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py live/test_*.py long/test_*.py)
foreach(script ${scripts})
  get_filename_component(label ${script} DIRECTORY)
  add_test(NAME ${script} COMMAND Python3::Interpreter -B -m unittest -v ${script} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${script} PROPERTIES LABELS ${label} TIMEOUT 1200
                       ENVIRONMENT "PACER=$<TARGET_FILE:pacer>;SPARK_HOME=${PROJECT_SOURCE_DIR}/build/tools/spark;TOOLS=${PROJECT_SOURCE_DIR}/build/tools")
endforeach()
# Each races a real clock, so it gets the computer to itself.
set_tests_properties(live/test_local_spark.py live/test_attached_spark.py long/test_why_of_spark.py long/test_tutorial.py
                     PROPERTIES RUN_SERIAL ON)
# The longest start first, so that none is left to run alone at the end.
set_tests_properties(cli/test_cloud_runs.py cli/test_fluid_and_training.py cli/test_holding.py cli/test_several_servers.py
                     cli/test_colleagues.py live/test_dashboard.py live/test_existing_yarn.py
                     PROPERTIES COST 1000)

add_executable(provider_driver driver/provider_driver.cpp)
target_link_libraries(provider_driver PRIVATE cli)
target_compile_options(provider_driver PRIVATE -O0)
add_custom_target(all_tests DEPENDS unit_tests provider_driver pacer)
