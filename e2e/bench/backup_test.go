//go:build e2e

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func measureSeconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}

// getOperatorMemory returns an operator's working set, in MiB.
func getOperatorMemory(s *harness.TestNamespace, operator string) float64 {
	var fields []string
	s.WaitUntil("the metrics of "+operator, func() error {
		output, err := framework.TryCommand("kubectl", "-n", framework.SystemNamespace, "top", "pods", "--no-headers", "-l", v1.LabelName+"="+operator)
		fields = strings.Fields(output)
		return err
	})
	used := resource.MustParse(fields[2])
	return float64(used.Value()) / (1 << 20)
}

// BenchmarkBackup times a backup and a restore beside pgBackRest alone, in the primary's own pod.
func BenchmarkBackup(b *testing.B) {
	results := newResults(b, "backup")
	s := framework.NewSerialNamespace(b)
	db := framework.NewDatabase(s, "shop-database")
	s.Apply(framework.SettingsSecrets)
	s.RunStack(framework.BuildItemsSpec("1", framework.CreateItemsSQL, "", ""))
	runPgBackRest := func(args ...string) float64 {
		const dir = "/var/lib/postgresql/data"
		// Brolly's options, with a repository on the same disk, and no wait for WAL.
		return measureSeconds(func() {
			framework.RunKubectl(s, append([]string{"exec", db.GetLeader(), "--", "env", "PGBACKREST_CONFIG=/dev/null", "PGBACKREST_STANZA=bare", "PGBACKREST_REPO1_PATH=" + dir + "/bare",
				"PGBACKREST_PG1_PATH=" + dir + "/pgdata", "PGBACKREST_PG1_SOCKET_PATH=/run/postgresql", "PGBACKREST_LOG_LEVEL_FILE=off", "PGBACKREST_SPOOL_PATH=/tmp",
				"PGBACKREST_COMPRESS_TYPE=zst", "PGBACKREST_PROCESS_MAX=2", "PGBACKREST_REPO1_BUNDLE=y", "PGBACKREST_REPO1_BLOCK=y", "PGBACKREST_START_FAST=y",
				"PGBACKREST_ARCHIVE_CHECK=n", "pgbackrest"}, args...)...)
		})
	}
	for _, megabytes := range []int{100, 1000} {
		db.FillItems(megabytes)
		count := db.RunAsApp("SELECT count(*) FROM items")
		for run := range 2 {
			name, size := fmt.Sprint("at-", megabytes, "-", run), fmt.Sprint(megabytes, " MB")
			framework.RunRequest[v1.DatabaseBackup](s, name+"-calm", "database: shop-database, type: RestorePoint", v1.Ready, "")
			db.RunAsSuperuser(db.GetLeader(), "CHECKPOINT")
			runPgBackRest("stanza-create")
			results.add("Backup of "+size, "pgBackRest", runPgBackRest("backup", "--type=full"))
			results.add("Restore of "+size, "pgBackRest", runPgBackRest("restore", "--pg1-path=/var/lib/postgresql/data/bare-restore"))
			results.add("Backup of "+size, "Brolly", measureSeconds(func() { framework.RunRequest[v1.StackBackup](s, name, "stack: shop", v1.Ready, "") }))
			var old string
			results.add("Restore of "+size, "Brolly", measureSeconds(func() { old = framework.RestoreStack(s, name, "backup: "+name).OldVolumes }))
			harness.ExpectEqual(b, "rows", db.RunAsApp("SELECT count(*) FROM items"), count)
			framework.RunKubectl(s, "delete", "pvc", "-l", old)
			for _, operator := range []string{v1.DatabaseOperator, v1.StackOperator} {
				results.add("MiB of "+operator+" after "+size, "Brolly", getOperatorMemory(s, operator))
			}
		}
	}

	// Under steady writes, the oldest commit that is not archived came just after the last switch of WAL.
	framework.RunRequest[v1.DatabaseBackup](s, "calm", "database: shop-database, type: RestorePoint", v1.Ready, "")
	framework.StartCommitWriter(s, db.GetConnConfig(db.ResourceName))
	longest := 0.0
	for began := time.Now(); time.Since(began) < 100*time.Second; {
		age, err := strconv.ParseFloat(db.RunAsSuperuser(db.GetLeader(), "SELECT extract(epoch FROM now() - last_archived_time) FROM pg_stat_archiver"), 64)
		s.Must(err)
		longest = max(longest, age)
	}
	results.add("Longest time without archiving", "Brolly", longest)
}
