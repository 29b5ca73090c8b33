cmake_minimum_required(VERSION 3.21)
project(shaders NONE)

find_package(Hlslc REQUIRED)

hlslc_add_shader(SOURCE flat.hlsl PROFILE ps_5_0 ENTRY pixel OUTPUT tinted.cso INCLUDES "lost;common"
                 DEFINES "N;TINTED" "IS_LARGE=$<BOOL:1>>0" OPTIONS /Zi)
hlslc_add_shader(SOURCE flat.hlsl PROFILE ps_4_0 ENTRY pixel HEADER shaders/plain.h VARIABLE plain DEFINES TINT=1)
hlslc_add_shader(SOURCE flat.hlsl PROFILE ps_6_0 ENTRY pixel OUTPUT flat.spv DEFINES TINT=1 OPTIONS -spirv -HV 2018)
hlslc_add_shader(SOURCE flat.hlsl PROFILE ps_5_0 ENTRY pixel OUTPUT $<CONFIG>/chosen.cso
                 INCLUDES $<$<CONFIG:Debug>:lost;common>
                 DEFINES "$<$<CONFIG:Debug>:N;TINTED>" "$<$<CONFIG:Release>:TINT=max(1,2)>"
                 OPTIONS $<$<CONFIG:Debug>:/Zi;/nologo>)
add_custom_target(shaders ALL DEPENDS flat.spv tinted.cso shaders/plain.h "${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>/chosen.cso")
