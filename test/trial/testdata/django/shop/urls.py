from django.contrib import admin
from django.urls import path

from .models import Customer, Line, Order


class Lines(admin.TabularInline):
    model = Line
    extra = 0


admin.site.register(Customer, list_display=["name", "email", "phone"], search_fields=["name"])
admin.site.register(Order, list_display=["reference", "customer"], autocomplete_fields=["customer"], inlines=[Lines])
urlpatterns = [path("admin/", admin.site.urls)]
