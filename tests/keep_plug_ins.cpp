/// Keeps Open MPI's plug-ins loaded, so that known_leaks.txt can name them.
extern "C" int dlclose(void* /*library*/) { return 0; }
