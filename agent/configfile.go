package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SystemConfig is read when no other file is named, if it exists.
const SystemConfig = "/etc/hostcast/hostcast.toml"

const maxConfigSize = 1 << 20

// LoadConfig reads a config file, or SystemConfig if path is empty.
func LoadConfig(path string) (Config, error) {
	file, err := os.Open(cmp.Or(path, SystemConfig))
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return Defaults(), nil
	}
	if err != nil {
		return Config{}, fmt.Errorf("can't read the config (%w); check its path and permissions", err)
	}
	defer file.Close()
	config, err := parseConfig(file)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", file.Name(), err)
	}
	config.anchor(filepath.Dir(file.Name()))
	return config, nil
}

func parseConfig(r io.Reader) (Config, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxConfigSize+1))
	if err != nil {
		return Config{}, fmt.Errorf("can't read it (%w); name a TOML file", err)
	}
	if len(text) > maxConfigSize {
		return Config{}, errors.New("it is over 1 MiB, which no config is; name a TOML file")
	}
	config := Defaults()
	if err := toml.NewDecoder(strings.NewReader(string(text))).DisallowUnknownFields().Decode(&config); err != nil {
		return Config{}, explain(err)
	}
	return config, config.Validate()
}

// explain never quotes the file, in which someone may have tried a password.
func explain(err error) error {
	const remedy = "docs/configuration.md lists the keys and their forms"
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		if strings.HasSuffix(key, "password") {
			return fmt.Errorf("line %d: unknown key %q; put the password in a file, and name that in mqtt.password_file", line, key)
		}
		return fmt.Errorf("line %d: unknown key %q; %s", line, key, remedy)
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if mismatch, ok := strings.CutPrefix(cause, "cannot decode TOML "); ok { // the rest names Go types
		kind, _, _ := strings.Cut(mismatch, " into ")
		cause = "this key takes no " + kind
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		cause = fmt.Sprintf("line %d: %s", line, cause)
	}
	if strings.Contains(cause, "; ") {
		return errors.New(cause)
	}
	return fmt.Errorf("%s; %s", cause, remedy)
}

// anchor makes relative paths mean the same from any working directory.
func (c *Config) anchor(dir string) {
	for _, path := range []*string{&c.DataDir, &c.MQTT.PasswordFile, &c.MQTT.CAFile, &c.MQTT.CertFile, &c.MQTT.KeyFile} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}
