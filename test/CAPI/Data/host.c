/* Calls the library from two threads, then with requests that must fail. */

#include <nirkit.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

int pluginCompiles(const nirkit_module *module);

enum { Rounds = 20, MaxBytes = 1 << 20, LargeText = 48 << 20 };

static nirkit_module modules[2];
static const nirkit_request whole = {
    .struct_size = sizeof whole, .modules = modules, .module_count = 2};

static void *compileOften(void *expected) {
  for (int round = 0; round < Rounds; round++) {
    nirkit_result *result = nirkit_compile(&whole, "asm");
    if (strcmp(nirkit_result_data(result, 0, NULL), expected) ||
        !pluginCompiles(&modules[1]))
      exit(1);
    nirkit_result_free(result);
    nirkit_result_free(nirkit_optimize(&whole));
    nirkit_result_free(nirkit_report(&whole, "html"));
  }
  return NULL;
}

static void save(const nirkit_result *result) {
  for (size_t index = 0, size = 0; index < nirkit_result_count(result);
       index++) {
    FILE *file = fopen(nirkit_result_name(result, index), "wb");
    const void *data = nirkit_result_data(result, index, &size);
    fwrite(data, 1, size, file);
    fclose(file);
  }
}

static void showFailure(const nirkit_request *request) {
  nirkit_result *result = nirkit_compile(request, "asm");
  const char *error = nirkit_result_error(result);
  printf("%s%s\n", error ? "error: " : "recovered", error ? error : "");
  nirkit_result_free(result);
}

static void runOutOfMemory(void) {
  const nirkit_module text = {calloc(LargeText, 1), LargeText, NULL};
  const nirkit_request request = {
      .struct_size = sizeof request, .modules = &text, .module_count = 1};
  struct rlimit limit;
  getrlimit(RLIMIT_DATA, &limit);
  setrlimit(RLIMIT_DATA, &(struct rlimit){1, limit.rlim_max});
  showFailure(&request);
  setrlimit(RLIMIT_DATA, &limit);
}

int main(int argc, char **argv) {
  for (int index = 0; index + 1 < argc; index++) {
    void *bytes = malloc(MaxBytes);
    modules[index].size =
        fread(bytes, 1, MaxBytes, fopen(argv[index + 1], "rb"));
    modules[index].data = bytes;
  }
  nirkit_result *assembly = nirkit_compile(&whole, "asm");
  save(assembly);
  save(nirkit_optimize(&whole));

  void *expected = (void *)nirkit_result_data(assembly, 0, NULL);
  pthread_t other;
  pthread_create(&other, NULL, compileOften, expected);
  compileOften(expected);
  pthread_join(other, NULL);
  printf("threads agree\nplugin: %d\n", pluginCompiles(&modules[0]));

  nirkit_request request = whole;
  request.cpu = "g999";
  showFailure(&request);
  const nirkit_module cut = {modules[0].data, 18, NULL};
  request = (nirkit_request){
      .struct_size = sizeof request, .modules = &cut, .module_count = 1};
  showFailure(&request);
  request = whole;
  request.state = "{\"viewMask\": -1}";
  showFailure(&request);
  showFailure(NULL);
  runOutOfMemory();
  showFailure(&whole);
  return 0;
}
