/* Prints what the pipeline of the given SPIR-V files costs on a Mali-G78. */

#include <nirkit.h>

#include <stdio.h>
#include <stdlib.h>

enum { MaxStages = 5, MaxBytes = 1 << 24 };

int main(int argc, char **argv) {
  nirkit_module modules[MaxStages] = {0};
  nirkit_request request = {
      .struct_size = sizeof request, .modules = modules, .cpu = "g78"};
  for (int i = 1; i < argc && i <= MaxStages; i++) {
    FILE *file = fopen(argv[i], "rb");
    void *bytes = malloc(MaxBytes);
    if (!file || !bytes) {
      perror(argv[i]);
      return 1;
    }
    modules[request.module_count++] =
        (nirkit_module){bytes, fread(bytes, 1, MaxBytes, file), NULL};
    fclose(file);
  }

  nirkit_result *result = nirkit_report(&request, "text");
  const char *error = nirkit_result_error(result);
  if (error)
    fprintf(stderr, "%s\n", error);
  else
    fputs(nirkit_result_data(result, 0, NULL), stdout);
  nirkit_result_free(result);
  return error != NULL;
}
