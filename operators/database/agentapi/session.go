package agentapi

// GetSessionSettings returns the settings that the sessions of the operator, the agent, Patroni and pgBackRest rely on,
// whatever the user has set for the server or a database. With version 0, it returns those that every version knows.
func GetSessionSettings(version int) map[string]string {
	settings := map[string]string{
		"datestyle": "ISO, MDY", "intervalstyle": "postgres", "client_encoding": "UTF8", "bytea_output": "hex",
		"extra_float_digits":          "1",
		"standard_conforming_strings": "on", "array_nulls": "on", "transform_null_equals": "off",
		"quote_all_identifiers": "off",
		"statement_timeout":     "0", "lock_timeout": "0", "idle_session_timeout": "0",
		"idle_in_transaction_session_timeout": "0",
		"default_transaction_read_only":       "off", "default_transaction_isolation": "read committed",
		"default_transaction_deferrable": "off",
		"exit_on_error":                  "off", "role": "none",
	}
	if version >= 17 {
		settings["transaction_timeout"] = "0"
	}
	return settings
}
