#define TINT 0.5
