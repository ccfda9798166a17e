package backrest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCauseQuotesNoRequest(t *testing.T) {
	report := `WARN: something
ERROR: [039]: raised from remote-0 tls protocol on 'db-backup': HTTP request failed with 403 (Forbidden):
       *** Path/Query ***:
       GET /backups/?delimiter=%2F&list-type=2
       *** Response Content ***:
       <Error><Code>InvalidAccessKeyId</Code><AWSAccessKeyId>AKIA</AWSAccessKeyId></Error>`
	actual, expected := SummarizeError(report), "HTTP request failed with 403 (Forbidden): InvalidAccessKeyId"
	if actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestAValueCannotAddAnOption(t *testing.T) {
	file := filepath.Join(t.TempDir(), "conf")
	err := Configure(file, Options{"repo1-cipher-pass": "secret\nrepo1-host=elsewhere"})
	if _, written := os.Stat(file); err == nil || written == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
