package instance

import (
	"encoding/json"
	"net"
	"os"
	"strconv"

	"brolly.dev/brolly/operators/database/agent/pgserver"
	"brolly.dev/brolly/operators/database/agentapi"
)

const (
	settingsFile = agentapi.RunDir + "/settings.conf"
	patroniFile  = agentapi.RunDir + "/patroni.yaml"
)

// object is a part of Patroni's configuration file, which is only ever written.
type object = map[string]any

// writePatroniConfig writes what is particular to this instance. The rest is the operator's, and
// Patroni reads it from the API.
func writePatroniConfig(postgresProgram string) error {
	const ca, cert, key = agentapi.TLSDir + "/ca.crt", agentapi.TLSDir + "/tls.crt", agentapi.TLSDir + "/tls.key"
	ip := os.Getenv(agentapi.EnvIP)
	formatAddress := func(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
	// Instances reach each other by address, so they verify the authority and not the name.
	member := object{"username": "postgres", "sslmode": "verify-ca", "sslrootcert": ca, "sslcert": cert, "sslkey": key}
	initdbOptions := []any{"data-checksums"}
	for _, flag := range pgserver.InitdbFlags() {
		initdbOptions = append(initdbOptions, object{flag[0]: flag[1]})
	}
	file, err := json.Marshal(object{
		"scope": os.Getenv(agentapi.EnvDatabase),
		"name":  os.Getenv(agentapi.EnvPod),
		"kubernetes": object{
			"namespace":     os.Getenv(agentapi.EnvNamespace),
			"scope_label":   agentapi.LabelScope,
			"role_label":    agentapi.LabelRole,
			"labels":        object{agentapi.LabelMember: "true"},
			"use_endpoints": true,
			"pod_ip":        ip,
			"ports": []object{
				{"name": agentapi.PortName, "port": agentapi.PostgresPort},
				{"name": agentapi.BackrestPortName, "port": agentapi.BackrestPort},
			},
		},
		"restapi": object{
			"listen": formatAddress(ip, agentapi.PatroniPort), "connect_address": formatAddress(ip, agentapi.PatroniPort),
			"cafile": ca, "certfile": cert, "keyfile": key,
			"verify_client": "optional", // Probes need no certificate. Every change does.
		},
		// With a client certificate, "insecure" skips only the check of the name.
		"ctl":       object{"cacert": ca, "certfile": cert, "keyfile": key, "insecure": true},
		"watchdog":  object{"mode": "off"},
		"bootstrap": object{"initdb": initdbOptions},
		"postgresql": object{
			"listen":               formatAddress("*", agentapi.PostgresPort),
			"connect_address":      formatAddress(ip, agentapi.PostgresPort),
			"data_dir":             pgserver.DataDir,
			"bin_name":             object{"postgres": postgresProgram},
			"custom_conf":          settingsFile,
			"pgpass":               agentapi.RunDir + "/pgpass",
			"use_unix_socket":      true,
			"use_unix_socket_repl": true,
			"authentication":       object{"superuser": member, "replication": member},
			"basebackup":           object{"checkpoint": "fast"},
			"parameters": object{
				"unix_socket_directories": agentapi.RunDir,
				"ssl":                     "on", "ssl_ca_file": ca, "ssl_cert_file": cert, "ssl_key_file": key,
			},
		},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(patroniFile, file, 0o600)
}
