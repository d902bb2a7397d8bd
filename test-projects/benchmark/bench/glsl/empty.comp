#version 460
// For timing the launch alone.

layout(local_size_x = 256) in;

void main() {}
