source <(flowhall completion bash)
