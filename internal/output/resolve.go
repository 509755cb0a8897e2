package output

// Resolve returns the absolute path of name, with all links followed.
func Resolve(name string) (string, error) { return resolve(name) }
