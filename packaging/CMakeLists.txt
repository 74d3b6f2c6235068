# What an installation holds besides the layer and the command, and the packages made from it.

option(DOWNSHIFT_BUNDLE_SPIRV_TOOLS "Install a private copy of a shared SPIRV-Tools" ON)
if(DOWNSHIFT_BUNDLE_SPIRV_TOOLS AND NOT TARGET SPIRV-Tools-static)
  install(IMPORTED_RUNTIME_ARTIFACTS SPIRV-Tools-shared
          LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/downshift)
  file(RELATIVE_PATH bin_to_lib /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
  set_target_properties(downshift PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}/downshift)
  set_target_properties(downshift_layer PROPERTIES INSTALL_RPATH $ORIGIN/downshift)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE THIRD_PARTY
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/downshift)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/downshift)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME downshift)
set(CPACK_PACKAGE_FILE_NAME downshift-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Downshift authors" CACHE STRING "Who maintains the packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Vulkan layer that rewrites SPIR-V at run time")
string(CONCAT CPACK_PACKAGE_DESCRIPTION
    "Gives a constrained GPU the subgroup operations, sizes and types that it\n"
    "lacks, and makes a strong GPU behave like a weak one.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
