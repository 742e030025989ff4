/* The limits of control groups, from files laid out as Linux has them. */
#include <ftw.h>
#include <sys/stat.h>

#include "runtime/groups.h"
#include "support/check.h"

static char root[] = "/tmp/warpmatch-groups-XXXXXX";

static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + sizeof root; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void check_limits(const char *membership, int64_t memory, int64_t cores) {
    put("proc/self/cgroup", membership);
    CHECK_EQUAL(wm_group_memory(root), memory);
    CHECK_EQUAL(wm_group_cores(root), cores);
}

static void without_files_there_is_no_limit(void) {
    CHECK(wm_group_memory(root) == INT64_MAX && wm_group_cores(root) == INT64_MAX);
    check_limits("0::/user.slice\n", INT64_MAX, INT64_MAX);
    check_limits("\nnonsense\n1:memory\n0::\n", INT64_MAX, INT64_MAX);
}

static void version_2_takes_the_least_on_the_way_up(void) {
    put("sys/fs/cgroup/slurm/memory.max", "9000000000\n");
    put("sys/fs/cgroup/slurm/job:7/memory.max", "4294967296\n");
    put("sys/fs/cgroup/slurm/job:7/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/slurm/job:7/step/memory.max", "max\n");
    put("sys/fs/cgroup/slurm/job:7/step/cpu.max", "max 100000\n");
    check_limits("0::/slurm/job:7/step\n", INT64_C(4294967296), 3);
    check_limits("0::/slurm", 9000000000, INT64_MAX);
}

static void version_1_has_a_tree_for_each_controller(void) {
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
    check_limits("9:memory:/job\n4:cpu,cpuacct:/job\n1:name=systemd:/\n0::/\n", 1000000, 2);
    check_limits("9:blkio,memory:/job/task\n4:cpuset:/job\n3:cpu:/\n", 1000000, INT64_MAX);
}

/* Its own group is at the top, under whatever name. */
static void a_container_sees_its_limit(void) {
    put("sys/fs/cgroup/memory.max", "536870912\n");
    put("sys/fs/cgroup/cpu.max", "50000 100000\n");
    check_limits("0::/\n", 536870912, 1);
    check_limits("0::/docker/0123abcd\n", 536870912, 1);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place) {
    (void)about, (void)type, (void)place;
    return remove(path);
}

int main(void) {
    CHECK(mkdtemp(root));
    RUN(without_files_there_is_no_limit);
    RUN(version_2_takes_the_least_on_the_way_up);
    RUN(version_1_has_a_tree_for_each_controller);
    RUN(a_container_sees_its_limit);
    return nftw(root, remove_entry, 8, FTW_DEPTH);
}
