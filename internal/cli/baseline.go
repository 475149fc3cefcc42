package cli

import (
	"errors"
	"fmt"
	"os"

	"btfilt/format"
	"btfilt/internal/patherr"
)

// loadBaselines returns nil if none was given.
func loadBaselines(config *config) (*format.Baseline, error) {
	if len(config.baselines) == 0 {
		return nil, nil
	}
	baseline := format.NewBaseline(config.formatOptions.SignatureIgnore)
	for _, path := range config.baselines {
		if err := loadBaseline(baseline, path); err != nil {
			return nil, fmt.Errorf("--baseline %s: %w", path, patherr.Cause(err))
		}
	}
	return baseline, nil
}

func loadBaseline(baseline *format.Baseline, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// After btfilt --baseline known >known, the file would pass for one with no crashes.
	if out, _ := os.Stdout.Stat(); info.Mode().IsRegular() && os.SameFile(info, out) {
		return errors.New("it is also the output, so the shell may have emptied it; write to another file")
	}
	return baseline.Load(file)
}
