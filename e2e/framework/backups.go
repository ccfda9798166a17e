package framework

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
)

// WaitForBackups waits for the condition BackupsHealthy to have a reason.
func (db Database) WaitForBackups(reason string) *v1.BackupsStatus {
	db.Helper()
	var status v1.DatabaseStatus
	db.WaitUntil("backups to be "+reason, func() error {
		status = harness.Get[v1.Database](db.TestNamespace, db.ResourceName).Status
		if health := meta.FindStatusCondition(status.Conditions, v1.BackupsHealthy); health == nil || health.Reason != reason {
			return fmt.Errorf("the condition is %+v", health)
		}
		return nil
	})
	return status.Backups
}

// WaitForRestorable waits until the present can be restored, which is from a second after the first backup.
func (db Database) WaitForRestorable() {
	db.Helper()
	windows := db.WaitForBackups("Archiving").Windows
	db.WaitFor("the window to open", func() bool { return db.RunAsApp(`SELECT now() > '`+string(windows[len(windows)-1].From)+`'`) == "t" })
}

// ExecInRepoHost runs a command in the repository host, and returns its output.
func (db Database) ExecInRepoHost(args ...string) string {
	db.Helper()
	return RunKubectl(db.TestNamespace, append([]string{"exec", "deployment/" + db.ResourceName + "-backup", "--"}, args...)...)
}

// TakeBackup waits until a backup of the current volumes can restore the present.
func (db Database) TakeBackup(name string) {
	db.Helper()
	RunRequest[v1.DatabaseBackup](db.TestNamespace, name, "database: "+db.ResourceName+", type: Incremental", v1.Ready, "")
	db.WaitForRestorable()
}

// Restore applies a DatabaseRestore with the fields in target, and waits for it to succeed.
func (db Database) Restore(name, target string) {
	db.Helper()
	RunRequest[v1.DatabaseRestore](db.TestNamespace, name, "database: "+db.ResourceName+", "+target, v1.Ready, "")
}

// RunRequest applies a backup or a restore, and waits for it to end in a state, with a message that has the text.
func RunRequest[T any, P harness.Resource[T]](s *harness.TestNamespace, name, spec, state, text string) P {
	s.Helper()
	s.Apply(fmt.Sprintf(`{kind: %s, metadata: {name: %s}, spec: {%s}}`, kube.KindName(P(new(T))), name, spec))
	return WaitForResult[T, P](s, name, state, text)
}

// WaitForEnd waits for a backup or a restore to finish, and returns it with its result.
func WaitForEnd[T any, P harness.Resource[T]](s *harness.TestNamespace, name string) (P, status.Outcome) {
	s.Helper()
	request := harness.WaitForObject(s, name, "end", func(request P) bool { _, ended := status.GetResult(request); return ended })
	outcome, _ := status.GetResult(request)
	return request, outcome
}

// WaitForResult waits for a backup or a restore to finish, and fails the test unless its result has that state and contains text.
func WaitForResult[T any, P harness.Resource[T]](s *harness.TestNamespace, name, state, text string) P {
	s.Helper()
	request, outcome := WaitForEnd[T, P](s, name)
	if outcome.State != state || !strings.Contains(outcome.Message, text) {
		s.Fatalf("result of %s: expected %s with %q, actual %+v", name, state, text, outcome)
	}
	return request
}

// RestoreStack applies a StackRestore of the Stack shop with the fields in target, and waits for it to succeed.
func RestoreStack(s *harness.TestNamespace, name, target string) v1.StackRestoreStatus {
	s.Helper()
	return RunRequest[v1.StackRestore](s, name, "stack: shop, "+target, v1.Ready, "").Status
}

// SetUpBucket copies the sandbox's keys into a namespace, and returns the fields of an encrypted repository at path in its bucket.
func SetUpBucket(s *harness.TestNamespace, path string) string {
	s.Helper()
	RequireSandbox(s)
	var keys corev1.Secret
	s.Must(AdminClient.Get(s.Context(), client.ObjectKey{Namespace: "kube-system", Name: "s3"}, &keys))
	keys.Data["passphrase"] = []byte(`p@ss:w/o#rd$1 %'"\` + "\n")
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: s3}, data: %s}`, digest.Marshal(keys.Data)))
	return fmt.Sprintf(`{bucket: backups, path: %q, endpoint: %q, secretName: s3, caSecretName: s3, encryptionSecretName: s3}`, path, keys.Data["endpoint"])
}

// CreateSmallVolume makes a volume of 48 MB on a node, and returns its StorageClass. The test must leave it empty.
func CreateSmallVolume(s *harness.TestNamespace, node string) string {
	s.Helper()
	RequireSandbox(s)
	s.Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: ` + s.Namespace + `}, spec: {
		storageClassName: ` + s.Namespace + `, capacity: {storage: 48Mi}, accessModes: [ReadWriteOnce], local: {path: /run/small},
		nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [` + node + `]}]}]}}}}`)
	s.Cleanup(func() { RunKubectl(s, "delete", "pv", s.Namespace, "--wait=false") })
	return s.Namespace
}
