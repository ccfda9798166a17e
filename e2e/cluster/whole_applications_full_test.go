//go:build e2e && full

package cluster

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/e2e/framework"
	"brolly.dev/brolly/e2e/harness"
)

func readTestManifest(s *harness.TestNamespace, name string) string {
	s.Helper()
	manifest, err := os.ReadFile("testdata/" + name + ".yaml")
	s.Must(err)
	return string(manifest)
}

const giteaPassword = "first-password"

// postToGitea sends a request as the user alice, and returns the response's body.
func postToGitea(gitea framework.Endpoint, path, contentType, body string) string {
	s := gitea.Namespace
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, gitea.BaseURL+"/api/v1"+path, strings.NewReader(body))
	s.Must(err)
	request.SetBasicAuth("alice", giteaPassword)
	request.Header.Set("Content-Type", contentType)
	response, err := gitea.Client.Do(request)
	s.Must(err)
	content, err := io.ReadAll(response.Body)
	s.Must(errors.Join(err, response.Body.Close()))
	if response.StatusCode != http.StatusCreated {
		s.Fatalf("POST %s: %s: %s", path, response.Status, content)
	}
	return string(content)
}

func getGeneratedValue(s *harness.TestNamespace, name string) string {
	s.Helper()
	return string(harness.Get[corev1.Secret](s, "shop-generated").Data[name])
}

func TestGiteaComesBackFromItsBucketWithLoginsAndAttachments(t *testing.T) {
	framework.RequireSandbox(t)
	lost := newLongParallelNamespace(t)
	lost.Apply(strings.Replace(readTestManifest(lost, "gitea"), "BUCKET", framework.SetUpBucket(lost, lost.Namespace), 1))
	lost.WaitForStackReady()
	framework.RunKubectl(lost, "exec", "deployment/shop-server", "--", "gitea", "admin", "user", "create",
		"--username=alice", "--password="+giteaPassword, "--email=alice@example.com", "--must-change-password=false")
	gitea := framework.NewServiceEndpoint(lost, "shop-server")
	gitea.Get("/api/healthz")
	postToGitea(gitea, "/user/repos", "application/json", `{"name": "notes", "private": true, "auto_init": true, "description": "kept in Git"}`)
	postToGitea(gitea, "/repos/alice/notes/issues", "application/json", `{"title": "first"}`)
	var body bytes.Buffer
	content, form := rand.Text(), multipart.NewWriter(&body)
	file, err := form.CreateFormFile("attachment", "report.txt")
	lost.Must(err)
	_, err = io.WriteString(file, content)
	lost.Must(errors.Join(err, form.Close()))
	attachment := postToGitea(gitea, "/repos/alice/notes/issues/1/assets", form.FormDataContentType(), body.String())
	framework.RunRequest[v1.StackBackup](lost, "last", "stack: shop", v1.Ready, "")
	key := getGeneratedValue(lost, "SECRET_KEY")
	framework.RunKubectl(lost, "delete", "namespace", lost.Namespace)

	s := framework.NewSerialNamespace(t)
	s.Apply(harness.BuildStack(`database: {bootstrap: {withRevision: true, s3: ` + framework.SetUpBucket(s, lost.Namespace) + `}}`))
	s.WaitForStackStalled("running revision 1 again")
	gitea = framework.NewServiceEndpoint(s, "shop-server")
	gitea.Get("/api/healthz")
	download := "/attachments/" + regexp.MustCompile(`"uuid":"([^"]+)"`).FindStringSubmatch(attachment)[1]
	_, err = gitea.TryGet(download)
	harness.ExpectEqual(t, "the attachment is refused without a login", err != nil, true)
	postToGitea(gitea, "/repos/alice/notes/issues", "application/json", `{"title": "second"}`)
	gitea.BaseURL = strings.Replace(gitea.BaseURL, "//", "//alice:"+giteaPassword+"@", 1)
	harness.ExpectEqual(t, "the attachment", gitea.Get(download), content)
	harness.ExpectEqual(t, "the repository has its commit", strings.Contains(gitea.Get("/api/v1/repos/alice/notes/raw/README.md"), "kept in Git"), true)
	harness.ExpectEqual(t, "the key is the same", getGeneratedValue(s, "SECRET_KEY") == key, true)
}

func TestMailmanRunsWithTwoDatabasesAndIsRestoredAsOne(t *testing.T) {
	framework.RequireSandbox(t)
	s := newLongParallelNamespace(t)
	s.Apply(readTestManifest(s, "mailman"))
	s.WaitForStackReady()
	addListAndUser := func(name string) {
		framework.RunKubectl(s, "exec", "deployment/shop-core", "--", "mailman", "create", name+"@lists.test")
		framework.RunKubectl(s, "exec", "deployment/shop-server", "--", "django-admin", "createsuperuser", "--no-input", "--username="+name, "--email="+name+"@lists.test")
	}
	addListAndUser("kept")
	framework.RunRequest[v1.StackBackup](s, "first", "stack: shop", v1.Ready, "")
	addListAndUser("later")
	framework.RestoreStack(s, "first", "backup: first")

	page := framework.NewServiceEndpoint(s, "shop-server").Get("/lists/")
	harness.ExpectEqual(t, "the page has the first list", strings.Contains(page, "kept@lists.test"), true)
	harness.ExpectEqual(t, "the page has the later list", strings.Contains(page, "later@lists.test"), false)
	framework.RunShell(s, `B psql shop --database web -- -Atc "SELECT 'users: ' || string_agg(username, ' ') || '.' FROM auth_user"`, 0, "users: kept.")
	framework.RunShell(s, `B psql shop -- -Atc "SELECT count(*) FROM auth_user"`, 1, "does not exist")
}
