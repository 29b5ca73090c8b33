# Compiles HLSL with hlslc, and again when a source, a file that it includes or hlslc itself changes.
#
#   find_package(Hlslc REQUIRED)
#   hlslc_add_shader(SOURCE <file> PROFILE <profile> [ENTRY <name>]
#                    [OUTPUT <file>] [HEADER <file> [VARIABLE <name>]]
#                    [INCLUDES <folder>...] [DEFINES <name>[=<text>]...] [OPTIONS <option>...])
#
# SOURCE and INCLUDES are relative to the source folder, OUTPUT and HEADER to the build folder. List an output among a
# target's sources or dependencies to have it built. HLSLC_EXECUTABLE names the program.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(Hlslc_FOUND FALSE)
  set(Hlslc_NOT_FOUND_MESSAGE "Hlslc needs CMake 3.21 or later, which has depfiles for every generator")
  return()
endif()

find_program(HLSLC_EXECUTABLE hlslc HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" DOC "The hlslc program")
if(NOT HLSLC_EXECUTABLE)
  set(Hlslc_FOUND FALSE)
  set(Hlslc_NOT_FOUND_MESSAGE "The hlslc program is not on the PATH: set HLSLC_EXECUTABLE")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(hlslc_add_shader)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "SOURCE;PROFILE;ENTRY;OUTPUT;HEADER;VARIABLE" "INCLUDES;DEFINES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCE OR NOT arg_PROFILE OR NOT (arg_OUTPUT OR arg_HEADER))
    message(FATAL_ERROR "hlslc_add_shader takes keywords only, and needs SOURCE, PROFILE, and OUTPUT or HEADER")
  endif()

  cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE OUTPUT_VARIABLE source)
  set(arguments -T "${arg_PROFILE}" "${source}")
  if(DEFINED arg_ENTRY)
    list(APPEND arguments -E "${arg_ENTRY}")
  endif()
  if(DEFINED arg_VARIABLE)
    list(APPEND arguments -Vn "${arg_VARIABLE}")
  endif()
  foreach(folder IN LISTS arg_INCLUDES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND arguments -I "${folder}")
  endforeach()
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND arguments -D "${define}")
  endforeach()
  foreach(option IN LISTS arg_OPTIONS)
    list(APPEND arguments "${option}")
  endforeach()

  set(outputs "")
  set(keywords OUTPUT HEADER)
  set(flags -Fo -Fh)
  foreach(keyword flag IN ZIP_LISTS keywords flags)
    if(DEFINED arg_${keyword})
      cmake_path(ABSOLUTE_PATH arg_${keyword} BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE
                 OUTPUT_VARIABLE output)
      cmake_path(GET output PARENT_PATH parent)
      file(MAKE_DIRECTORY "${parent}")
      list(APPEND arguments ${flag} "${output}")
      list(APPEND outputs "${output}")
    endif()
  endforeach()

  list(GET outputs 0 first)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${HLSLC_EXECUTABLE}" ${arguments} -MF "${first}.d"
    DEPENDS "${source}" "${HLSLC_EXECUTABLE}"
    DEPFILE "${first}.d"
    COMMENT "Compiling ${arg_SOURCE} for ${arg_PROFILE}"
    VERBATIM)
endfunction()

cmake_policy(POP)
