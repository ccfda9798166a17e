package tuning

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

const maxValueLength = 512

var (
	namePattern = regexp.MustCompile(`^[a-z_][a-z0-9_]*(\.[a-z_][a-z0-9_]*)*$`)
	// managedPattern matches what the operator and Patroni depend on, and what would run a command.
	managedPattern = regexp.MustCompile(`^(listen_addresses|port|cluster_name|hot_standby|wal_log_hints|synchronous_standby_names|` +
		`password_encryption|superuser_reserved_connections|data_directory|[a-z_]+_file|include(_[a-z_]+)?|unix_socket_[a-z]+|` +
		`ssl|ssl_crl_dir|ssl_max_protocol_version|ssl_passphrase_[a-z_]+|archive_(mode|command|library|cleanup_command)|restore_command|` +
		`recovery_(target[a-z_]*|end_command|min_apply_delay)|primary_[a-z_]+|brolly\..*)$`)

	// minimumValues holds the values below which Patroni ignores a setting silently.
	minimumValues = map[string]int{
		"max_connections": 25, "max_worker_processes": 2, "max_wal_senders": 3, "max_replication_slots": 4,
		"max_locks_per_transaction": 32, "max_prepared_transactions": 0,
	}
)

// Parse returns the user's parameters as text. YAML makes numbers and booleans of 200, 1.1 and off.
func Parse(parameters map[string]apiextensionsv1.JSON) (Settings, error) {
	settings := Settings{}
	for _, given := range slices.Sorted(maps.Keys(parameters)) {
		name := strings.ToLower(given)
		value, err := formatValue(parameters[given].Raw)
		if _, duplicate := settings[name]; duplicate {
			err = errors.New("is given twice; names ignore case")
		}
		if err == nil {
			err = validateParameter(name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("parameters[%q]: %w", given, err)
		}
		settings[name] = value
	}
	return settings, nil
}

func formatValue(raw []byte) (string, error) {
	var value any
	_ = json.Unmarshal(raw, &value) // A null comes as no bytes at all.
	switch value := value.(type) {
	case string:
		return value, nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case bool:
		return map[bool]string{true: "on", false: "off"}[value], nil
	}
	return "", errors.New(`needs text, a number, on or off; write a list as "a, b"`)
}

func validateParameter(name, value string) error {
	switch {
	case !namePattern.MatchString(name) || len(name) > 127:
		return errors.New("is not a valid parameter name")
	case managedPattern.MatchString(name):
		return errors.New("is managed by Brolly, and cannot be set")
	case len(value) > maxValueLength:
		return fmt.Errorf("has more than %d characters", maxValueLength)
	case strings.ContainsFunc(value, unicode.IsControl):
		return errors.New("must be one line, with no control characters")
	case name == "wal_level" && value != "replica" && value != "logical":
		return errors.New("must be replica or logical")
	}
	if minimum, hasMinimum := minimumValues[name]; hasMinimum {
		if number, err := strconv.Atoi(value); err != nil || number < minimum || strconv.Itoa(number) != value {
			return fmt.Errorf("must be a whole number from %d", minimum)
		}
	}
	return nil
}
