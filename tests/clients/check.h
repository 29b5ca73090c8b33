/* What every client uses: a check that ends the program, and calls to COM methods. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __func__, __LINE__, #condition), exit(1)))
#define CALL(object, method, ...) (object)->lpVtbl->method(object __VA_OPT__(,) __VA_ARGS__)
/* A blob as two arguments: its bytes and its size. */
#define DATA(blob) CALL(blob, GetBufferPointer), CALL(blob, GetBufferSize)

#endif
