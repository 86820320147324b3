# The parts that TELOS_LEAVE_OUT can name. Each sets TELOS_WITH_PART, here and for src/front/table.c.

set(parts lab team ci context control lint reach)
# What only that part uses. The rest of ci, lint and reach serves other areas too.
set(own_folder_lab lab)
set(own_folder_team team)
set(own_folder_context tools/context)
set(own_folder_control tools/control)
set(own_folder_lint tools/lint/docs)

set(unused_folders none)
foreach(part IN LISTS TELOS_LEAVE_OUT)
  if(NOT part IN_LIST parts)
    message(FATAL_ERROR "TELOS_LEAVE_OUT: there is no part '${part}'; choose from ${parts}")
  endif()
  list(APPEND unused_folders ${own_folder_${part}})
endforeach()
list(JOIN unused_folders "|" TELOS_UNUSED_FOLDERS)

foreach(part IN LISTS parts)
  string(TOUPPER "TELOS_WITH_${part}" switch)
  set(${switch} 1)
  if(part IN_LIST TELOS_LEAVE_OUT)
    set(${switch} 0)
  endif()
  set_property(SOURCE src/front/table.c APPEND PROPERTY COMPILE_DEFINITIONS ${switch}=${${switch}})
endforeach()

if(TELOS_LEAVE_OUT)
  list(JOIN TELOS_LEAVE_OUT ", " left_out)
  set_property(SOURCE src/command/parts.c APPEND PROPERTY COMPILE_DEFINITIONS "TELOS_LEFT_OUT=\"${left_out}\"")
endif()
