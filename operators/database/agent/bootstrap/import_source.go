package bootstrap

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agentapi"
)

// sourceConnection is how libpq's programs reach the server that is imported.
type sourceConnection struct {
	// env has the credentials, which must not be among a program's arguments. uri has all other options.
	env      []string
	uri      string
	warnings []string
}

// connectionOptions holds the parameters of libpq that a URI can pass on: those that name no file and no credential.
var connectionOptions = []string{
	"application_name", "channel_binding", "connect_timeout", "fallback_application_name", "gssencmode", "hostaddr",
	"keepalives", "keepalives_count", "keepalives_idle", "keepalives_interval", "load_balance_hosts", "options",
	"require_auth",
	"ssl_max_protocol_version", "ssl_min_protocol_version", "sslcompression", "sslmode", "sslnegotiation", "sslsni",
	"target_session_attrs", "tcp_user_timeout",
}

// readSourceConnection reads the Secret that is mounted in dir.
func readSourceConnection(dir string) (sourceConnection, error) {
	source := sourceConnection{env: append(os.Environ(), "PGCONNECT_TIMEOUT=10")}
	for variable, key := range map[string]string{"PGHOST": "host", "PGPORT": "port", "PGUSER": "username",
		"PGPASSWORD": "password", "PGDATABASE": "database"} {
		value, err := os.ReadFile(dir + "/" + key)
		if err != nil {
			return source, err
		}
		source.env = append(source.env, variable+"="+string(value))
	}
	address, err := url.Parse(podenv.ReadValue(dir, "uri"))
	if err != nil {
		return source, errors.New("the source's uri cannot be parsed") // The error would quote the password.
	}
	options := address.Query()
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(connectionOptions, name) {
			options.Del(name)
			source.warnings = append(source.warnings,
				fmt.Sprintf("The URI's parameter %q was not used: it names a file, or libpq does not know it.", name))
		}
	}
	options.Set("sslmode", podenv.ReadValue(dir, "sslmode"))
	switch rootCertificate := podenv.ReadValue(dir, agentapi.KeyRootCertificate); {
	case podenv.FileExists(dir + "/ca.crt"):
		options.Set("sslrootcert", dir+"/ca.crt")
	case rootCertificate == "system":
		options.Set("sslrootcert", rootCertificate)
		options.Set("sslmode", "verify-full") // libpq allows no weaker mode with the system's certificates.
	case strings.HasPrefix(options.Get("sslmode"), "verify-"):
		return source, fmt.Errorf("sslmode is %s: put the server's authority in the Secret as ca.crt, or add sslrootcert=system to the URI", options.Get("sslmode"))
	case rootCertificate != "":
		source.warnings = append(source.warnings,
			"The URI's sslrootcert names a file, so the server was not verified. To verify it, put that file in the Secret as ca.crt.")
	}
	source.uri = "postgresql://?" + strings.ReplaceAll(options.Encode(), "+", "%20")
	return source, nil
}

func (s sourceConnection) buildCommand(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, append(arguments, "--no-password", "--dbname="+s.uri)...)
	command.Env = s.env
	return command
}

// sourceDescription is what a dump leaves out of the source database.
type sourceDescription struct {
	User string `json:"user"`
	// HasUserSchema reports whether "$user" in a search_path finds a schema.
	HasUserSchema bool         `json:"hasUserSchema"`
	Locale        sourceLocale `json:"locale"`
	// ServerSettings holds those of the server's settings that change what queries return.
	ServerSettings map[string]string `json:"serverSettings"`
	// Settings holds, as name=value, those of the database and of the user. A later one overrides an earlier one.
	Settings []string `json:"settings"`
	// Roles holds the roles that policies and user mappings name.
	Roles []sourceRole `json:"roles"`
}

type sourceLocale struct {
	Encoding string `json:"encoding"`
	// Provider is pg_database.datlocprovider, and Name the locale of a provider other than libc.
	Provider string `json:"provider"`
	Name     string `json:"name"`
	Rules    string `json:"rules"`
	Collate  string `json:"collate"`
	Ctype    string `json:"ctype"`
}

type sourceRole struct {
	Name string `json:"name"`
	// Inherited reports whether the source's user has the role's privileges.
	Inherited bool `json:"inherited"`
}

// describeSourceQuery reads pg_database as JSON, as its columns differ between versions.
const describeSourceQuery = `
WITH this_database AS (SELECT oid, pg_catalog.to_json(d) AS columns FROM pg_catalog.pg_database d WHERE datname = pg_catalog.current_database()),
	this_user AS (SELECT oid, rolsuper FROM pg_catalog.pg_roles WHERE rolname = session_user)
SELECT pg_catalog.json_build_object(
	'user', session_user,
	'hasUserSchema', EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = session_user),
	'locale', pg_catalog.json_build_object('encoding', pg_catalog.getdatabaseencoding(), 'provider', coalesce(columns->>'datlocprovider', 'c'),
		'name', coalesce(columns->>'datlocale', columns->>'daticulocale'), 'rules', columns->>'daticurules',
		'collate', columns->>'datcollate', 'ctype', columns->>'datctype'),
	'serverSettings', (SELECT pg_catalog.json_object_agg(lower(name), setting) FROM pg_catalog.pg_settings WHERE source IN ('configuration file', 'command line')
		AND lower(name) IN ('timezone', 'datestyle', 'intervalstyle', 'search_path', 'default_text_search_config')),
	'settings', (SELECT pg_catalog.json_agg(setting ORDER BY setrole <> 0, setdatabase <> 0) FROM pg_catalog.pg_db_role_setting, pg_catalog.unnest(setconfig) AS setting
		WHERE setdatabase IN (0, this_database.oid) AND setrole IN (0, this_user.oid)),
	'roles', (SELECT pg_catalog.json_agg(pg_catalog.json_build_object('name', rolname, 'inherited', NOT this_user.rolsuper AND pg_catalog.pg_has_role(r.oid, 'USAGE')) ORDER BY rolname)
		FROM pg_catalog.pg_roles r WHERE rolname NOT LIKE 'pg\_%'
		AND r.oid IN (SELECT pg_catalog.unnest(polroles) FROM pg_catalog.pg_policy UNION SELECT umuser FROM pg_catalog.pg_user_mappings))
) FROM this_database, this_user`

func (s sourceConnection) describe(ctx context.Context) (sourceDescription, error) {
	var description sourceDescription
	var log bytes.Buffer
	query := s.buildCommand(ctx, "psql", "--no-psqlrc", "--no-align", "--tuples-only", "--command="+describeSourceQuery)
	query.Env, query.Stderr = append(slices.Clip(query.Env), "PGCLIENTENCODING=UTF8"), &log
	output, err := query.Output()
	if err != nil {
		return description, describeCopyFailure(log.Bytes(), err)
	}
	return description, json.Unmarshal(output, &description)
}

// describeCopyFailure has only the first line of a program's log: the next ones can quote the source's rows.
func describeCopyFailure(log []byte, err error) error {
	cause, _, _ := bytes.Cut(log, []byte("\n"))
	return fmt.Errorf("copying the server: %s (%w)", truncateOutput(string(cause)), err)
}
