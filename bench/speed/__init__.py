"""Each command and public function, cold and warm, on small and large inputs."""
