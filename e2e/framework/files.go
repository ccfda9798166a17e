package framework

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/harness"
)

// CreateUploadsSQL is a migration that creates the table of the test app's uploads.
const CreateUploadsSQL = `CREATE TABLE uploads (name text PRIMARY KEY, digest text)`

// BuildFilesServer returns the fields of a Stack whose server, the test app, mounts the volume files.
func BuildFilesServer(tag string) string {
	return `server: {image: "testapp:` + tag + `", args: [serve], port: 8080, mounts: [{name: files, path: /files}]}`
}

// Files is the test app's volume, through a Stack's server.
type Files struct {
	Endpoint
	Stack string
}

// NewFiles returns the files of a Stack whose server exists.
func NewFiles(s *harness.TestNamespace, stack string) Files {
	s.Helper()
	return Files{NewServiceEndpoint(s, stack+"-server"), stack}
}

// Call sends one request once the server answers, as a request that changes files must not be repeated.
func (f Files) Call(path string, query ...string) string {
	f.Namespace.Helper()
	f.Get("/")
	body, err := f.TryGet(path, query...)
	f.Namespace.Must(err)
	return body
}

// GetChecksum covers the name, the mode, the owner, the links and the content of every file.
func (f Files) GetChecksum() string {
	f.Namespace.Helper()
	return f.Get("/files/checksum")
}

// GetUploadsChecksum also covers the rows of the uploads, and fails the test unless each has its file.
func (f Files) GetUploadsChecksum() string {
	f.Namespace.Helper()
	f.Get("/sql?q=SELECT+1")
	return f.Call("/uploads/check") + " uploads, " + f.Call("/sql", "SELECT md5(string_agg(uploads::text, '' ORDER BY name)) FROM uploads") + ", " + f.GetChecksum()
}

// GetTime returns the node's time, once a file that is changed next would have a later one.
func (f Files) GetTime() string {
	f.Namespace.Helper()
	return f.Get("/files/time")
}

// StartUploads uploads without pause, until the function that it returns is called.
func (f Files) StartUploads() (stop func()) {
	ctx, cancel := context.WithCancel(f.Namespace.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
			_, _ = f.TryGet("/upload") // The server may be stopped.
		}
	})
	return func() { cancel(); running.Wait() }
}

// GetVolumeStatus returns the status of a Stack's volume, which is zero until that has one.
func GetVolumeStatus(stack *v1.Stack, name string) v1.VolumeStatus {
	for _, volume := range stack.Status.Volumes {
		if volume.Name == name {
			return volume
		}
	}
	return v1.VolumeStatus{}
}

// WaitForVolumeBackups waits until the backups of a Stack's volume files satisfy a condition, and returns them.
func WaitForVolumeBackups(s *harness.TestNamespace, stack, description string, condition func(*v1.VolumeBackupsStatus) bool) (backups *v1.VolumeBackupsStatus) {
	s.Helper()
	s.WaitUntil(description, func() error {
		if backups = GetVolumeStatus(harness.Get[v1.Stack](s, stack), "files").Backups; backups == nil || !condition(backups) {
			return fmt.Errorf("the backups are %+v", backups)
		}
		return nil
	})
	return backups
}

// WaitForBackupsHealthy waits until a Stack's volume files has a snapshot, and all of the Stack can be restored.
func WaitForBackupsHealthy(s *harness.TestNamespace, stack string) *v1.VolumeBackupsStatus {
	s.Helper()
	backups := WaitForVolumeBackups(s, stack, "a snapshot", func(backups *v1.VolumeBackupsStatus) bool { return backups.Last != nil && backups.Reason == "" })
	harness.WaitForObject(s, stack, "have healthy backups", func(stack *v1.Stack) bool {
		return meta.IsStatusConditionTrue(stack.Status.Conditions, v1.BackupsHealthy)
	})
	return backups
}
