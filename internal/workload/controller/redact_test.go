package controller

import "testing"

func TestRedact(t *testing.T) {
	values := []string{"p@ss word", "on", "redis://:hunter2@cache", "first line\nsecond line\n"}
	for text, expected := range map[string]string{
		"password p@ss word, logging on":   "password [secret], logging on",
		"postgresql://app:p%40ss%20word@h": "postgresql://app:[secret]@h",
		"AUTH hunter2":                     "AUTH [secret]",
		"key: second line":                 "key: [secret]",
	} {
		if actual := redact(text, values); actual != expected {
			t.Errorf("got %q, want %q", actual, expected)
		}
	}
}
