# Bundles the dashboard whenever its sources change, and embeds it.
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/src/*)
list(APPEND web_sources ${PROJECT_SOURCE_DIR}/web/package-lock.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web_sources})
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/web.sh ${CMAKE_BINARY_DIR}/web COMMAND_ERROR_IS_FATAL ANY)
embed(view ${CMAKE_BINARY_DIR}/web/main.js dashboard_script)
embed(view ${CMAKE_BINARY_DIR}/web/main.css dashboard_style)
