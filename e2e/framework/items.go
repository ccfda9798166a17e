package framework

import (
	"fmt"
	"strings"
)

// CreateItemsSQL is a migration that creates the table items. It fails if it runs twice.
const CreateItemsSQL = `CREATE TABLE items (id serial PRIMARY KEY, name text DEFAULT gen_random_uuid(), price int DEFAULT random() * 100)`

// BuildItemsSpec returns the spec of a Stack whose migration runs a statement.
func BuildItemsSpec(version, statement, database, extraFields string) string {
	return fmt.Sprintf(`{version: %[1]q, database: {%[3]s}, migration: {args: [sql, %[2]q]}, %[4]s
		server: {image: "testapp:%[1]s", args: [serve], port: 8080, strategy: Recreate, envFrom: [{secretRef: {name: settings-%[1]s}}]}}`, version, statement, database, extraFields)
}

// SettingsSecrets is the manifest of the Secrets that BuildItemsSpec refers to.
const SettingsSecrets = `
	{apiVersion: v1, kind: Secret, metadata: {name: settings-1}}
	---
	{apiVersion: v1, kind: Secret, metadata: {name: settings-2}}`

// CreateItems creates the table items.
func (db Database) CreateItems() {
	db.Helper()
	db.RunAsApp(strings.Replace(CreateItemsSQL, "CREATE TABLE", "CREATE TABLE IF NOT EXISTS", 1))
}

// GetChecksum covers every row and column of the table items.
func (db Database) GetChecksum() string {
	db.Helper()
	return db.RunAsApp(`SELECT count(*) || ' rows, ' || md5(string_agg(items::text, '' ORDER BY id)) FROM items`)
}

// AddItems inserts 1000 rows, and returns the new checksum and a timestamp at which it holds.
func (db Database) AddItems() (checksum, timestamp string) {
	db.Helper()
	// The condition makes a retry of a committed attempt insert nothing.
	rowCount := db.RunAsApp(`SELECT count(*) FROM items`)
	db.RunAsApp(`INSERT INTO items SELECT FROM generate_series(1, 1000) WHERE (SELECT count(*) FROM items) = ` + rowCount)
	return db.GetChecksum(), db.RunAsApp(`SELECT to_json(now()) #>> '{}'`)
}

// FillItems adds items until the database has a size.
func (db Database) FillItems(megabytes int) {
	for db.RunAsApp(fmt.Sprintf("SELECT pg_database_size('app') < %d * 2^20", megabytes)) == "t" {
		db.RunAsApp(`INSERT INTO items (name) SELECT repeat(md5(i::text), 4) || gen_random_uuid() || gen_random_uuid() FROM generate_series(1, 100000) i`)
	}
	db.RunAsSuperuser(db.GetLeader(), "VACUUM")
}
