from service.http.operations import AnyOf as AnyOf
from service.http.operations import Operation as Operation
from service.http.operations import PerGame as PerGame
