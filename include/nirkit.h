/* NIRKit's C interface, in libnirkit.so: from SPIR-V or NIR in memory to code,
 * SPIR-V or a report in memory.
 *
 * Any number of threads may call it at once. It keeps no state, reads and
 * writes no file, starts no process and never ends its own. A failure, even for
 * want of memory, is a result that has an error. */

#ifndef NIRKIT_H
#define NIRKIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NIRKIT_API __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-identifier-naming): these are names for C. */

/* A SPIR-V module. A whole pipeline of NIR text may stand in for all of them.
 */
typedef struct nirkit_module {
  const void *data;
  size_t size;
  /* If null: the only one, or else "main". */
  const char *entry_point;
} nirkit_module;

enum nirkit_flag {
  /* As -mno-pilot. */
  NIRKIT_NO_PILOT = 1 << 0,
  /* As -verify-each. */
  NIRKIT_VERIFY = 1 << 1
};

/* What to work on. Start from all zeros; a null string means the default. */
typedef struct nirkit_request {
  /* sizeof(nirkit_request), so that later versions can add members. */
  size_t struct_size;
  const nirkit_module *modules;
  size_t module_count;
  /* What messages and reports call the pipeline. */
  const char *name;
  /* As -mcpu. */
  const char *cpu;
  /* The text of a state.json. */
  const char *state;
  /* As -passes, for nirkit_optimize. */
  const char *passes;
  /* A set of nirkit_flag. */
  uint32_t flags;
} nirkit_request;

/* Some outputs, or an error. It is never null, and refers to nothing of the
 * request. */
typedef struct nirkit_result nirkit_result;

/* One output of machine code. The format is "asm" or "obj". */
NIRKIT_API nirkit_result *nirkit_compile(const nirkit_request *request,
                                         const char *format);

/* A SPIR-V module for each stage, in pipeline order, named "vert.spv" and so
 * on. */
NIRKIT_API nirkit_result *nirkit_optimize(const nirkit_request *request);

/* One output. The format is "jsonl", "text", "html", "malioc" or "shader-db".
 */
NIRKIT_API nirkit_result *nirkit_report(const nirkit_request *request,
                                        const char *format);

/* Null on success. */
NIRKIT_API const char *nirkit_result_error(const nirkit_result *result);

/* 0 after a failure. */
NIRKIT_API size_t nirkit_result_count(const nirkit_result *result);

/* These two give null if there is no such output. A zero byte follows the data,
 * and is not counted in its size. */
NIRKIT_API const char *nirkit_result_name(const nirkit_result *result,
                                          size_t index);
NIRKIT_API const void *nirkit_result_data(const nirkit_result *result,
                                          size_t index, size_t *size);

NIRKIT_API void nirkit_result_free(nirkit_result *result);

/* Such as "0.1.0". */
NIRKIT_API const char *nirkit_version(void);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif /* NIRKIT_H */
