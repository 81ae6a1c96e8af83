from service_kit.serving.process import run
from simulator_service.app import build
from simulator_service.settings import SimulatorSettings

run("simulator", SimulatorSettings, build)
