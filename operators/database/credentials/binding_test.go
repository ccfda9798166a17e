package credentials

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, 500) }

func TestAnyPasswordSurvivesTheURI(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[^\x00]+`).Draw(t, "password")
		uri := Binding{Host: "db", Port: "5432", Username: "a b", Password: password, Database: "app", SSLMode: "require"}.BuildSecret("db", "").Data[v1.KeyURI]
		if config, err := pgx.ParseConfig(string(uri)); err != nil || config.Password != password || config.User != "a b" || config.Host != "db" {
			t.Fatalf("%s: %v", uri, err)
		}
	})
}

func TestExternalSecretsAreParsedAsUsersWriteThem(t *testing.T) {
	const keys = `username: u, password: "p w\n", database: d`
	for secret, expected := range map[string]string{
		`{host: "\ufeffDb.test\r\n", ` + keys + `}`:                           "postgresql://u:p%20w@Db.test:5432/d?sslmode=require<nil>",
		`{host: "::1", port: "6432", ca.crt: x, ` + keys + `}`:                "@[::1]:6432/d?sslmode=verify-full&sslrootcert=/var/run/brolly/database/ca.crt<nil>",
		`{uri: "postgres://u:p%40@h/d?sslmode=disable&application_name=a\n"}`: "postgresql://u:p%40@h:5432/d?sslmode=disable&application_name=a<nil>",
		`{host: h, username: u, database: d}`:                                 `no key "password"`,
		`{host: "h:5432", ` + keys + `}`:                                      "no scheme or port",
		`{host: h, port: postgres, ` + keys + `}`:                             "port must be a number",
		`{host: h, sslmode: "require&x=y", ` + keys + `}`:                     "sslmode must be one of",
		`{uri: "postgres://u:sec%ret@h/d"}`:                                   "percent-encoded",
	} {
		data := map[string][]byte{}
		for key, value := range *testkit.Decode[map[string]string](t, secret) {
			data[key] = []byte(value)
		}
		server, err := ParseBinding(data)
		if actual := fmt.Sprintf("%s%v", server.BuildSecret("db", "").Data[v1.KeyWorkloadURI], err); !strings.Contains(actual, expected) || strings.Contains(fmt.Sprint(err), "sec%") {
			t.Errorf("%s:\n actual %s\nwant %s", secret, actual, expected)
		}
	}
}
