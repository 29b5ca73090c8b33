# Compiles HLSL with hlslc, and again when a source, a file that it includes or hlslc itself changes.
#
#   find_package(Hlslc REQUIRED)
#   hlslc_add_shader(SOURCE <file> PROFILE <profile> [ENTRY <name>]
#                    [OUTPUT <file>] [HEADER <file> [VARIABLE <name>]]
#                    [INCLUDES <folder>...] [DEFINES <name>[=<text>]...] [OPTIONS <option>...])
#
# SOURCE and INCLUDES are relative to the source folder, OUTPUT and HEADER to the build folder. List an output among a
# target's sources or dependencies to have it built. HLSLC_EXECUTABLE names the program.
# OUTPUT, HEADER, INCLUDES, DEFINES and OPTIONS may hold generator expressions.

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

# Makes the value of a generator expression, which is known only later, an absolute path.
function(_hlslc_absolute_path result expression base)
  string(REPLACE "," "$<COMMA>" base "${base}")
  set(absolute "$<FILTER:$<1:${expression}>,INCLUDE,^([A-Za-z]:)?/>")
  set(${result} "$<$<STREQUAL:${absolute},>:${base}/>${expression}" PARENT_SCOPE)
endfunction()

# Puts a prefix before each of the words, perhaps none, that a generator expression gives.
function(_hlslc_prefix_each result prefix expression)
  string(REPLACE "," "$<COMMA>" prefix "${prefix}")
  set(words "$<1:${expression}>")
  set(${result} "$<$<NOT:$<STREQUAL:$<JOIN:${words},>,>>:${prefix}$<JOIN:${words},;${prefix}>>" PARENT_SCOPE)
endfunction()

# Takes the first item off a list, with those after it that a semicolon within a generator expression has parted from it.
function(_hlslc_pop result list)
  list(POP_FRONT ${list} item)
  while(item MATCHES "\\$<" AND NOT "${${list}}" STREQUAL "")
    string(GENEX_STRIP "${item}" outside)
    if(NOT outside MATCHES "\\$<")
      break()
    endif()
    list(POP_FRONT ${list} next)
    string(APPEND item ";${next}")
  endwhile()
  set(${result} "${item}" PARENT_SCOPE)
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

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
  # A list in quotes stands for its items.
  set(arg_INCLUDES ${arg_INCLUDES})
  set(arg_DEFINES ${arg_DEFINES})
  while(NOT "${arg_INCLUDES}" STREQUAL "")
    _hlslc_pop(folder arg_INCLUDES)
    if(folder MATCHES "\\$<")
      _hlslc_prefix_each(absolute -I "$<FILTER:$<1:${folder}>,INCLUDE,^([A-Za-z]:)?/>")
      _hlslc_prefix_each(relative "-I${CMAKE_CURRENT_SOURCE_DIR}/" "$<FILTER:$<1:${folder}>,EXCLUDE,^([A-Za-z]:)?/>")
      list(APPEND arguments "${absolute}" "${relative}")
    else()
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
      list(APPEND arguments -I "${folder}")
    endif()
  endwhile()
  while(NOT "${arg_DEFINES}" STREQUAL "")
    _hlslc_pop(define arg_DEFINES)
    if(define MATCHES "^\\$<")
      _hlslc_prefix_each(defines -D "${define}")
      list(APPEND arguments "${defines}")
    else()
      list(APPEND arguments -D "${define}")
    endif()
  endwhile()
  foreach(option IN LISTS arg_OPTIONS)
    list(APPEND arguments "${option}")
  endforeach()

  set(outputs "")
  set(folders "")
  set(keywords OUTPUT HEADER)
  set(flags -Fo -Fh)
  foreach(keyword flag IN ZIP_LISTS keywords flags)
    if(DEFINED arg_${keyword})
      cmake_path(ABSOLUTE_PATH arg_${keyword} BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE
                 OUTPUT_VARIABLE output)
      if(output MATCHES "\\$<")
        _hlslc_absolute_path(output "${arg_${keyword}}" "${CMAKE_CURRENT_BINARY_DIR}")
      endif()
      if(output MATCHES "\\$<" AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.24)
        set(folder "$<PATH:GET_PARENT_PATH,$<1:${output}>>")
      else()
        cmake_path(GET arg_${keyword} PARENT_PATH folder)
      endif()
      list(APPEND folders "${folder}")
      list(APPEND arguments ${flag} "${output}")
      list(APPEND outputs "${output}")
    endif()
  endforeach()

  list(GET outputs 0 first)
  # CMake reads the depfile itself, and knows none of Make's wildcards.
  string(REGEX REPLACE "([ #])" "\\\\\\1" target "${first}")
  string(REGEX REPLACE "\\$([^<])" "$$\\1" target "${target}")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory . ${folders}
    COMMAND "${HLSLC_EXECUTABLE}" "${arguments}" -MT "${target}" -MF "${first}.d"
    DEPENDS "${source}" "${HLSLC_EXECUTABLE}"
    DEPFILE "${first}.d"
    COMMENT "Compiling ${arg_SOURCE} for ${arg_PROFILE}"
    COMMAND_EXPAND_LISTS
    VERBATIM)
endfunction()

cmake_policy(POP)
