/* The user's cache, which keeps what a run has compiled for this machine's devices. */

#define PATH_BYTES 4096

/* Says whether there is a place for the file, and makes its folder. */
static int cache_path(char path[PATH_BYTES], const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    int has_cache = cache && *cache;
    if (!has_cache && !(home && *home)) return 0;
    if (snprintf(path, PATH_BYTES, "%s%s/bendlet/%s", has_cache ? cache : home, has_cache ? "" : "/.cache", name) >= PATH_BYTES)
        return 0;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
    return 1;
}
