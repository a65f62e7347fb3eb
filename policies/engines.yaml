apiVersion: kbguard.io/v1
kind: Config
engines: {}
