from service.http.commands import CommandQuery as CommandQuery
