from judge_service.app import build
from judge_service.settings import JudgeSettings
from service_kit.serving.process import run

run("judge", JudgeSettings, build)
