#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require

#define IN(number, type, name) layout(binding = number) restrict readonly buffer B##number { type name[]; }
#define OUT(number, type, name) layout(binding = number) restrict buffer B##number { type name[]; }

layout(push_constant) uniform Parameters { int n; };
